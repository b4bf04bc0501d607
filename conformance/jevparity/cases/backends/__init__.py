"""Cases for the static, custom and llm backends, and for chunking."""
