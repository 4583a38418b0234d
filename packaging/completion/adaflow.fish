complete -c adaflow -a '(COMP_LINE=(commandline -cp) adaflow)'
