"""What a hook's command and the scripts behind it do, as far as reading tells. Nothing is run."""
