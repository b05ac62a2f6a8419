"""Recipes, teachers, the objective, the loop and calibration."""
