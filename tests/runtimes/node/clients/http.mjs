// Each call gives 7. It fails at a server that hangs up.
import { once } from 'node:events';
import { get } from 'node:http';
import { json } from 'node:stream/consumers';

const url = (fails) => `${fails ? process.env.RUDE_URL : process.env.RATES_URL}/rates/EUR?ms=20&key=secret`;
const seven = ({ rate }) => Math.round(rate + 6);

export const httpClients = {
  fetch: () => async (fails) => seven(await (await fetch(url(fails))).json()), // CALL:fetch
  http: () => async (fails) => seven(await json((await once(get(url(fails)), 'response'))[0])), // CALL:http
  async undici() {
    const { request } = await import('undici');
    return async (fails) => seven(await (await request(url(fails))).body.json()); // CALL:undici
  },
  async axios() {
    const { default: axios } = await import('axios');
    const client = axios.create({ proxy: false, auth: { username: 'user', password: 'secret' } });
    client.interceptors.request.use(async (config) => config);
    return async (fails) => seven((await client.get(url(fails))).data); // CALL:axios
  },
  async got() {
    const { got } = await import('got');
    return async (fails) => seven(await got(url(fails), { retry: { limit: 0 } }).json()); // CALL:got
  },
};
