-- Run by test_real_editors.py: type during a code action, declare an op, then normalize the file.
local function until_(what, condition)
  assert(vim.wait(20000, condition, 20), "timed out: " .. what)
end

local function apply(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find(title) end })
end

vim.cmd.edit("a.mlir")
local buffer = vim.api.nvim_get_current_buf()
local function text() return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n") end
until_("a diagnostic", function() return #vim.diagnostic.get(buffer) == 1 end)
until_("an inlay hint", function() return #vim.lsp.inlay_hint.get({ bufnr = buffer }) == 1 end)

local before, line = text(), vim.diagnostic.get(buffer)[1].lnum
apply("this file")
vim.api.nvim_buf_set_lines(buffer, 0, 0, true, { "// typed é𝄞" })
until_("the new diagnostic", function()
  local found = vim.lsp.diagnostic.from(vim.diagnostic.get(buffer))[1]
  return found and found.range.start.line == line + 1
end)
vim.wait(500)
assert(text() == "// typed é𝄞\n" .. before, "an edit for the old text was applied")

vim.api.nvim_win_set_cursor(0, { line + 2, 2 })
apply("normalizable")
until_("the declaration", function() return vim.fn.bufnr("memlayout.toml") > 0 end)
vim.cmd.wall()
until_("no diagnostic", function() return #vim.diagnostic.get(buffer) == 0 end)

before = text()
apply("this file")
until_("the rewrite", function() return text() ~= before end)
vim.cmd.write()
