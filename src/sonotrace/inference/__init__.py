"""The model folder, its runtime and the predictor. Nothing here imports PyTorch."""
