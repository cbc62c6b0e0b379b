// Gradio asks for each event with a request to `queue/join`, and reads all the answers from one stream, `queue/data`.
// The two travel on different connections, and its client goes wrong when they overtake each other:
// - If an answer overtakes its join's reply, the client opens a stream with nothing to wait for. When that stream breaks,
//   no event fails, so the client takes it to be open still, and never receives another answer.
// - If a join's reply overtakes the end of the last stream, the client opens none, and that answer waits on the server.
// So the stream is relayed here. It is open exactly while an answer is awaited, and the client always hears of its end.
{
  const fetchDirectly = window.fetch.bind(window);
  const awaited = new Set();
  const answeredEarly = new Set();
  // These only feed Gradio's own progress display, which the page hides. Yet for each, its client would search the whole
  // page once for every input that any event has had.
  const UNUSED = ["estimation", "process_starts"];

  async function join(...request) {
    const response = await fetchDirectly(...request);
    const id = response.ok && (await response.clone().json()).event_id;
    if (id && !answeredEarly.delete(id)) awaited.add(id);
    return response;
  }

  // Passes on one stream's messages, until the server closes it. Throws if it ends in any other way.
  async function relay(request, send) {
    const response = await fetchDirectly(request.clone());
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = chunk.value.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop();
      for (const line of lines.filter((line) => line.startsWith("data:"))) {
        const json = line.slice("data:".length);
        const { msg, event_id: id } = JSON.parse(json);
        if (msg === "close_stream") return;
        if (msg === "process_completed" && !awaited.delete(id)) answeredEarly.add(id);
        if (!UNUSED.includes(msg)) send(json);
      }
    }
    throw new Error("The stream of answers was cut off.");
  }

  function answers(request) {
    async function start(stream) {
      const send = (json) => stream.enqueue(new TextEncoder().encode(`data: ${json.trim()}\n\n`));
      try {
        while (awaited.size) await relay(request, send);
      } catch {
        awaited.clear();
        // The client then says that the connection is lost, and reloads the page once it is back.
        if (!request.signal.aborted) send('{"msg": "broken_connection"}');
      }
      send('{"msg": "close_stream"}');
      stream.close();
    }
    return new Response(new ReadableStream({ start }), { headers: { "Content-Type": "text/event-stream" } });
  }

  window.fetch = async (resource, options) => {
    const { pathname } = new URL(resource.url ?? resource, location.href);
    if (pathname.endsWith("/queue/join")) return join(resource, options);
    if (pathname.endsWith("/queue/data")) return answers(new Request(resource, options));
    return fetchDirectly(resource, options);
  };
}
