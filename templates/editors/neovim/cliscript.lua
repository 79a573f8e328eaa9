-- Starts `cliscript --lsp` in Neovim 0.12 or later. Copy this file to ~/.config/nvim/plugin/.
local build_directory = "build" -- Relative to the repository's root, or else to the current directory.

vim.filetype.add({ extension = { txtar = "cliscript" } })
vim.lsp.config("cliscript", {
  cmd = function(dispatchers, config)
    local command = { "cliscript", "--lsp", "--build-dir", build_directory }
    return vim.lsp.rpc.start(command, dispatchers, { cwd = config.root_dir })
  end,
  filetypes = { "cliscript", "markdown" },
  root_markers = { ".git" },
})
vim.lsp.enable("cliscript")
