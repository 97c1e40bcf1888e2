"""Grow trees quickly. Optional reading: `trees/textbook.py` grows the same trees.

`grow.py` runs these steps for all the nodes of one depth at once. `level.py` explains the layout
of the arrays, and its terms "line" and "cut".

1. Sort once (`sorted_search.py`). Each feature gets a line that lists the rows in its order.
2. Add up. A cumulative sum along a line gives the left child's class counts or errors for every
   cut. The sums are 64-bit integers, scaled for each node. They are exact, so a node with huge
   targets does not reduce the precision of the next node.
3. Score (`criteria.py`). The sums give each cut's impurity decrease. A cut between equal values,
   or one that breaks a limit, scores minus infinity.
4. Choose each node's best cut. Of tied cuts, the first is taken.
5. Partition. Each line keeps its left rows and then its right rows in their old order, so the
   children are already sorted.

Missing values and categories cannot be sorted into a line. For such a table, `binned_search.py`
adds up each node's rows by value, and `candidates.py` lists the ways to split those bins. This is
also quicker for five or more classes on features with few values.

A forest's trees grow together, as many as fit 50,000 rows or 2,000,000 cells. Each has its own
random generator, so it equals the tree that would grow alone. `assemble.py` numbers the nodes in
preorder. `max_leaf_nodes` and `ccp_alpha` then select a part of the grown tree, so they save
little time.
"""
