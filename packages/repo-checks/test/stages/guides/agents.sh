program claude <<<'[[ $1 == plugin ]]'
