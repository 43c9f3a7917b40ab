"""Semantic product search on ChromaDB and sentence-transformers."""
