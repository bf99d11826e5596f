"""What import-linter cannot say, since it counts the imports that only annotations need."""

import graphlib

import grimp


def test_no_modules_import_each_other_at_run_time():
    graph = grimp.build_graph("kibitz", exclude_type_checking_imports=True, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())  # raises, and names a circle
    assert order.index("kibitz.ir.form") < order.index("kibitz.compiler.program")
