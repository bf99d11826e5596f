"""What each observer knows *about* the pieces that it cannot identify.

`store` has the model and its layout. `tracking` follows pieces as they move, `constraints` adds
and simplifies facts, `outcomes` turns the result of a test into facts, and `sampler` draws a world.
"""
