from jevparity.cli import main

main(prog_name="jevparity")
