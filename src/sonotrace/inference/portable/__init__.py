"""A model as one ONNX file, which needs ONNX Runtime and nothing else."""
