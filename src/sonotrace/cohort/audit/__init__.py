"""What is wrong with a cohort, as findings and as a page."""
