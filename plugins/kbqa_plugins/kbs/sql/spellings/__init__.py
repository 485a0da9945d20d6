"""Numbers and dates as people write them, and the SQL that reads them."""
