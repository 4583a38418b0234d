# The first part keeps the "--flag=" before a value.
complete -c adaflow -a '(commandline -ct | string replace -r "[^=]*\$" "")(COMP_LINE=(commandline -cp) adaflow)'
