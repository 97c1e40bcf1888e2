"""DBSCAN's three ways to find neighbours. Their memory is linear in the rows."""
