"""Replaces PyInstaller's hook, so that torchaudio's compiled parts stay out.

The studio calls only its Python code, and PyPI's compiled parts fail to load beside a torch without CUDA.
"""

# TorchScript reads the source of the functions that it compiles.
module_collection_mode = "pyz+py"
