"""From DATA to a cohort: tables, folder layouts, and the join to a PACS export."""
