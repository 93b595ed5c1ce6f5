"""An admin's pages for the fleet and its disputed IDs."""
