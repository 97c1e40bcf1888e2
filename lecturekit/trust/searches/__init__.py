"""DBSCAN's two ways to find neighbours. Neither stores a neighbourhood."""
