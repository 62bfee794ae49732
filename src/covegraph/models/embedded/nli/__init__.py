"""An entailment (NLI) classifier as a judge, on ONNX Runtime."""
