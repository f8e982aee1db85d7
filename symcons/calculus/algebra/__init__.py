"""Normal forms, signs and case splits: the algebra under every derivation."""
