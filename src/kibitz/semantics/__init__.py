"""Names and types for all of a rules file, reached or not, and a summary of what each body does.

Bounds, such as which pieces a container can hold, are left to `lowering`: they follow from the
code that can run, and so from its constants.
"""
