"""The Space's entry point."""

# Worker processes import this file too, and must not pay for Gradio.
if __name__ == "__main__":
    from components.server import serve

    serve()
