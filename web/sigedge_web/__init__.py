"""The kiosk: a Flask application with no rules of its own."""
