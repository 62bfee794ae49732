// Text with some of its spans marked. Spans count code points, as Python does.

/**
 * Build a tree from markdown.py. Each of `spans` is [start, end, value]. Wherever some of them
 * cover a stretch of text, `mark` gets that text and their values, and returns its element.
 */
function marked(tree, spans, mark) {
  const edges = spans
    .filter(([start, end]) => start < end)
    .flatMap((span) => [[span[0], span], [span[1], span]])
    .sort(([a], [b]) => a - b);
  const open = new Set();
  let next = 0;

  function cut([offset, text]) {
    const characters = Array.from(text);
    const pieces = [];
    for (let from = 0; from < characters.length; ) {
      while (edges[next]?.[0] <= offset + from) {
        const span = edges[next++][1];
        if (!open.delete(span)) open.add(span);
      }
      const to = Math.min(characters.length, (edges[next]?.[0] ?? Infinity) - offset);
      const piece = characters.slice(from, to).join("");
      pieces.push(open.size ? mark(piece, [...open].map(([, , value]) => value)) : piece);
      from = to;
    }
    return pieces;
  }

  function build(node) {
    if (typeof node[0] === "number") return cut(node);
    const [tag, properties, ...children] = node;
    return h(tag, { ...properties }, children.map(build));
  }
  return build(tree);
}

/** A tree with its spans marked. `tones` gives the spans for each class of mark. */
function highlighted(tree, tones) {
  const spans = Object.entries(tones).flatMap(([tone, list]) => list.map((span) => [...span, tone]));
  return marked(tree, spans, (piece, [tone]) => h(`mark.${tone}`, piece));
}
