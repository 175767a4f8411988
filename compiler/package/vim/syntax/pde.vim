" Colours for pdec's language. Most of its keywords can also be names, so they count only where they start a line, and
" functions only where they are called.
if exists('b:current_syntax')
  finish
endif

syntax match pdeDeclaration /^\s*\zs\%(const\|space\|time\|parameter\|domain\|network\|unknown\|field\|let\|output\|train\)\>/
syntax match pdeTerm /^\s*\zs\%(equation\|initial\|final\|boundary\|constraint\|data\|minimize\|reference\)\>/
syntax keyword pdeOperator and or not in where from with over otherwise periodic
syntax keyword pdeConstant pi π normal
syntax match pdeFunction /\<\%(sin\|cos\|tan\|asin\|acos\|atan\|atan2\|sinh\|cosh\|tanh\|exp\|log\|ln\|log10\|sqrt\)\ze\s*(/
syntax match pdeFunction /\<\%(abs\|sign\|floor\|mod\|min\|max\|erf\|erfc\|sigmoid\|softplus\|swish\|gelu\|if\)\ze\s*(/
syntax match pdeFunction /\<\%(diff\|grad\|div\|curl\|laplacian\|dn\|dot\|inner\|cross\|norm\|transpose\|trace\|det\)\ze\s*(/
syntax match pdeFunction /\<\%(identity\|zeros\|sum\|integral\|polygon\|kle\|complementary\|mlp\)\ze\s*(/
syntax match pdeFunction /\%(\<train\s\+\)\@<=\%(tanabe\|dual\|penalty\|fit\|project\)\>/
syntax match pdeNumber /\%(\<\d\+\.\?\d*\|\.\d\+\)\%([eE][-+−]\?\d\+\)\?/
syntax match pdeString /"[^"]*"/
syntax match pdeComment /#.*/ contains=@Spell

highlight default link pdeDeclaration Type
highlight default link pdeTerm Statement
highlight default link pdeOperator Keyword
highlight default link pdeConstant Constant
highlight default link pdeFunction Function
highlight default link pdeNumber Number
highlight default link pdeString String
highlight default link pdeComment Comment

let b:current_syntax = 'pde'
