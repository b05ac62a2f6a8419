"""The paper's experiments, as runs that are kept and tables that are made from them."""
