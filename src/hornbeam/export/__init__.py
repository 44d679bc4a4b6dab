"""The tree as SQL, Python, ONNX, DOT and SHAP."""
