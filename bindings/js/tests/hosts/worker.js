import { here } from "./in_page.js";

onmessage = async ({ data }) => postMessage(await here(data));
