"""Code that speaks to the compiler directly. docs/low-level-code.md gives what each piece gains."""
