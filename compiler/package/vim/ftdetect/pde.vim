" Vim takes .pde for an Arduino sketch, so the type is set outright.
autocmd BufNewFile,BufRead *.pde setlocal filetype=pde
