from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other():
    """Lazy and type-only imports count, and so do longer circles. A failure names the circle."""
    graph = grimp.build_graph("panelsim", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100
