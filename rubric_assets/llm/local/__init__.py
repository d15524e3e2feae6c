"""A Hugging Face chat model in this process, behind the same requests as an endpoint."""
