" Comments, and :make, which checks the file and jumps to its first mistake.
if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

setlocal comments=:# commentstring=#\ %s
setlocal makeprg=pdec\ check\ %:S
setlocal errorformat=%Eerror:\ %m,%Wwarning:\ %m,%Z%*[\ ]-->\ %f:%l:%v,%-G%.%#
let b:undo_ftplugin = 'setlocal comments< commentstring< makeprg< errorformat<'
