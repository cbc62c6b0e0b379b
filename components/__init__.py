"""The Gradio page. Modules here import each other relatively, since a wheel moves this folder."""
