"""What the `matcher` model, `extended` candidates and the `joint` linker are made of."""
