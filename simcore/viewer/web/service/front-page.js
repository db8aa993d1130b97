// Starts the service's front page.

import { mountPostForm } from "./post-form.js";
import { ReplayList } from "./replay-list.js";
import { post } from "./results.js";

const list = new ReplayList();
mountPostForm(async (body, name) => {
  if (await post(body, name)) await list.refresh();
});
await list.refresh();
