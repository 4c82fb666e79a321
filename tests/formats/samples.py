"""One small graph in every format, and what tests compare graphs by."""

import io
import zipfile

import openpyxl


def edges(graph):
    """As "a-b" or "a>b", in the file's order."""
    link = ">" if graph.directed else "-"
    return [graph.names[u] + link + graph.names[v] for u, v in zip(graph.sources, graph.targets, strict=True)]


def texts(data):
    return {name: column.texts() for name, column in data.items()}


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def _each(pattern, items):
    return "".join(pattern.format(*item) for item in items)


def spelled_in_every_format(count, pairs):
    """Files for an undirected simple graph on the nodes 1 to `count`, none of them isolated."""
    nodes = [(node,) for node in range(1, count + 1)]
    around = {u: [v for (v,) in nodes if (u, v) in pairs or (v, u) in pairs] for (u,) in nodes}
    matrix = [[int(v in around[u]) for (v,) in nodes] for (u,) in nodes]
    arcs = [*pairs, *(pair[::-1] for pair in pairs)]
    return {
        "g.csv": "source,target,weight\n" + _each("{},{},0.5\n", pairs),
        "g.txt": "# a comment\n" + _each("{} {}\n", pairs),
        "g.edgelist": _each("{} {} {{'weight': 2}}\n", pairs),
        "g.tsv": "head\trelation\ttail\n" + _each("{}\tknows\t{}\n", pairs),
        "matrix.csv": _each(",{}", nodes)
        + "\n"
        + _each("{},{}\n", [(u + 1, str(r)[1:-1]) for u, r in enumerate(matrix)]),
        "g.adjlist": _each("{} {}\n", [(u, " ".join(map(str, others))) for u, others in around.items()]),
        "g.graphml": '<graphml><key id="w" for="edge" attr.name="w" attr.type="int"/><graph>'
        + _each('<node id="{}"/>\n', nodes)
        + _each('<edge source="{}" target="{}"><data key="w">2</data></edge>\n', pairs)
        + "</graph></graphml>",
        "g.gexf": "<gexf><graph><nodes>"
        + _each('<node id="{}"><position x="1" y="2"/></node>\n', nodes)
        + "</nodes><edges>"
        + _each('<edge source="{}" target="{}" weight="2"/>\n', pairs)
        + "</edges></graph></gexf>",
        "g.json": '{"nodes": ['
        + _each('{{"id": {}, "v": [1, 2]}},', nodes)[:-1]
        + '], "links": ['
        + _each('{{"source": {}, "target": {}}},', pairs)[:-1]
        + "]}",
        "g.cyjs": '{"elements": ['
        + _each('{{"data": {{"id": "{}"}}, "position": {{"x": 1, "y": 2}}}},', nodes)
        + _each('{{"data": {{"source": "{}", "target": "{}"}}}},', pairs)[:-1]
        + "]}",
        "g.gml": "graph [\n"
        + _each('node [ id {} label "x" graphics [ x 1 y 2 ] ]\n', nodes)
        + _each("edge [ source {} target {} value 1.5 ]\n", pairs)
        + "]",
        "g.dot": "graph G {\nnode [shape=box]\n" + _each('{} -- {{ "{}" }} [weight=2];\n', pairs) + "}",
        "g.net": f"*Vertices {count}\n" + _each('{} "x" 0.1 0.2\n', nodes) + "*Edges\n" + _each("{} {} 2\n", pairs),
        "g.mtx": f"%%MatrixMarket matrix coordinate real symmetric\n{count} {count} {len(pairs)}\n"
        + _each("{1} {0} 1.5\n", pairs),
        "g.col": f"c a comment\np edge {count} {len(pairs)}\n" + _each("e {} {}\n", pairs),
        "g.sif": _each("{} pp {}\n", pairs),
        "g.tgf": _each("{} a node\n", nodes) + "#\n" + _each("{} {} an edge\n", pairs),
        "g.nt": _each("<{}> <http://example.org/knows> <{}> .\n", pairs),
        "g.ttl": "@prefix e: <http://example.org/> .\n" + _each('<{}> e:knows <{}> ; e:name "x" .\n', pairs),
        "gin.txt": f"1\n{count} 0\n"
        + _each("0 {} {}\n", [(len(others), " ".join(str(v - 1) for v in others)) for others in around.values()]),
        "g.xlsx": workbook(Edges=[("From", "To"), *pairs]),
        "tu.zip": zipped({"G/G_A.txt": _each("{}, {}\n", arcs), "G/G_graph_indicator.txt": "1\n" * count}),
    }
