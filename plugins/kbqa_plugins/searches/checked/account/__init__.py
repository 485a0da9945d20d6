"""The account of a question: what each word became in a form, and what the form has unasked."""
