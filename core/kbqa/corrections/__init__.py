"""Questions with the forms that people saved for them, which hold with no training."""
