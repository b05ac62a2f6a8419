"""Labelled cases: tables and layouts in, teachers, copies, splits and phantoms."""
