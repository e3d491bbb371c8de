// Whether this phone is ready for a day without a signal.

import { announce } from "../changes.js";

export const device = { appSaved: false, freeBytes: null, persistent: false, install: null };

addEventListener("beforeinstallprompt", (event) => {
  event.preventDefault();
  device.install = () => {
    device.install = null;
    event.prompt();
    announce();
  };
  announce();
});

export async function checkStorage() {
  // Missing on plain HTTP.
  if (!navigator.storage?.estimate) return;
  const { quota, usage } = await navigator.storage.estimate();
  Object.assign(device, {
    freeBytes: quota - usage,
    persistent: await navigator.storage.persisted(),
  });
  announce();
}

/** Asks the browser not to clear the outbox when space runs short. */
export const protectStorage = () => navigator.storage?.persist?.().then(checkStorage);

export async function saveApp() {
  const workers = navigator.serviceWorker;
  if (!workers) return;
  workers.controller?.postMessage("update");
  workers.register("service-worker.js").catch(() => {}); // Tried again at the next launch
  await workers.ready;
  device.appSaved = true;
  announce();
}
