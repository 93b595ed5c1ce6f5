"""Reading the tables that users bring: their formats, headings and dates, and rosters."""
