"""The other formats that nets and data come in: DOT, ONNX, code and tables."""
