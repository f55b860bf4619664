// The server that a shop calls. It answers GET /rates/EUR?ms=200 after that long.
import { createServer } from 'node:http';

const server = createServer((request, response) => {
  const ms = Number(new URL(request.url, 'http://rates').searchParams.get('ms'));
  setTimeout(() => response.setHeader('Content-Type', 'application/json').end('{"rate":1.1}'), ms);
});
server.listen(Number(process.env.PORT ?? 0), '127.0.0.1', () => console.log(server.address().port));
