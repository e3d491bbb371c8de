"""How fast each feature is: a module a subject, each with a `figures()` that measures them."""
