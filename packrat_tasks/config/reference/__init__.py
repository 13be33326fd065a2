"""The generator of `packrat.schema.json` and of the key tables in docs/settings.md.

Both come from the kinds that validation uses, the defaults that baking uses, and the words in
`meanings`. No bake imports this package.
"""
