import { h } from "../lib/dom.js";
import { signIn } from "../lib/session.js";
import { brand } from "../parts/brand.js";
import { field, form, input } from "../parts/forms.js";
import { callout, fold } from "../parts/layout.js";

export function signInPage(refresh, problem) {
  const onSubmit = async ({ link }) => (await signIn(link ?? "")) && refresh();
  const control = input("link", "", {
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  return h(
    "main.welcome",
    h(
      "section.card",
      brand(),
      h("h1", { tabindex: -1 }, "Sign in"),
      h("p.about", "Water-quality screening from phone photos."),
      problem && callout("warn", problem),
      form({ submit: "Sign in", onSubmit }, field("Sign-in link or token", control)),
      fold(
        "Where do I get a link?",
        h(
          "p",
          "A project's admin makes one for you under People. A new server prints its first link when it starts.",
        ),
      ),
      h(
        "p.small",
        "Here to photograph water? ",
        h("a", { href: "/field/" }, "Open the phone app"),
        ".",
      ),
    ),
  );
}
