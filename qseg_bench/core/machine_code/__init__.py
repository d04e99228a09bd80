"""Code that speaks to the compiler directly. docs/speed.md gives what each piece gains."""
