from rubric_assets.cli import main

main(prog_name="rubrics")
