// Starts `cliscript --lsp`. package.json disables the extension in an untrusted workspace.

import { type ExtensionContext, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

async function startClient(): Promise<void> {
  const settings = workspace.getConfiguration("cliscript");
  const server = {
    command: settings.get("path", "cliscript"),
    args: ["--lsp", ...settings.get<string[]>("arguments", [])],
  };
  const documentSelector = ["cliscript", "markdown"].flatMap((language) => [
    { language, scheme: "file" },
    { language, scheme: "untitled" },
  ]);
  client = new LanguageClient("cliscript", "CliScriptTests", server, { documentSelector });
  // The client shows its own error. Activation must succeed, so that a corrected setting takes effect.
  await client.start().catch(() => undefined);
}

export async function activate(context: ExtensionContext): Promise<void> {
  let lastStart = startClient();
  context.subscriptions.push(
    workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("cliscript")) lastStart = lastStart.then(deactivate).then(startClient);
    }),
  );
  await lastStart;
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.dispose();
}
