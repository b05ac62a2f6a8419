"""Benign or malignant, from breast ultrasound, explained in BI-RADS terms."""
