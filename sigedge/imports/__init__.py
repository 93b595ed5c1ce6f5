"""Importing people, candidate lists and mandates: each is read, previewed and then carried out."""
